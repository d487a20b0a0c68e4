"""The two kinds of file, the variables, and the ways in to PostgreSQL and Google."""

import json
import os
import re
import threading
from base64 import b64decode
from datetime import UTC, datetime
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import google.auth
import pytest
import requests
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from aws_pricing_to_bq.errors import PricingError
from aws_pricing_to_bq.postgres.access import google_access
from aws_pricing_to_bq.postgres.config import Method
from aws_pricing_to_bq.postgres.config_file import read_config
from aws_pricing_to_bq.sample.documents import Edition
from aws_pricing_to_bq.sample.services import publish_sample
from aws_pricing_to_bq.sample.tree import PriceTree
from aws_pricing_to_bq.settings import Settings
from tests.support.certificates import self_signed
from tests.support.emulators import PROJECT
from tests.support.offers import ROOT
from tests.support.postgres import PASSWORD, running_postgres
from tests.support.processes import free_port

TOML = """
export = false
import = true
gcs_name = "exports"
gcs_folder = "a/b"
sa_path = "key.json"
proxy_host = "127.0.0.1:3128"
proxy_user = "gate"
proxy_password = "hush-1"
db = {dbtype = "postgresql", dbname = "app", user = "me", host = "127.0.0.1", port = 5433, password = "hush-2"}

[[integrations]]
name = "sales"
query = '''SELECT "é"
FROM t'''
location = "EU"
target_pg_table = "public.sales"
method = "replace"
timeout = 120
"""
EDN = r"""
;; a comment
{:export? false, :import? true
 :gcs-name "exports" :gcs-folder "/a/b/" :sa-path "key.json"
 :proxy-host "127.0.0.1:3128" :proxy-user "gate" :proxy-password "hush-1"
 :db {:dbtype "postgresql" :dbname "app" :user "me" :host "127.0.0.1" :port 5433 :password "hush-2"}
 :integrations [{:name "sales" :query "SELECT \"é\"
FROM t" :location "EU" :target-pg-table "public.sales" :method :replace :timeout 120 :key nil}
                #_{:name "off"}]}
"""
LEAST = '[[integrations]]\nname = "a"\n'


@pytest.fixture
def read(tmp_path):
    def read(text, name="sync.toml"):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return read_config(tmp_path / name)

    return read


def test_edn_and_toml_give_the_same_model(read):
    config = read(TOML)
    assert read(EDN, "bq2pg.edn") == config
    (sales,) = config.integrations
    assert (sales.query, sales.method, sales.timeout) == ('SELECT "é"\nFROM t', Method.replace, 120)
    assert (config.export, config.db.port, config.db.password.get_secret_value()) == (False, "5433", "hush-2")
    assert "hush" not in repr(config)


@pytest.mark.parametrize(("text", "name"), [(TOML, "sync.toml"), (EDN, "SYNC.EDN")])
def test_a_file_saved_on_windows(read, text, name):
    assert read(("\ufeff" + text.replace("\n", "\r\n")), name) == read(TOML)


def test_keys_and_values_as_people_type_them(read):
    typed = TOML.replace("target_pg_table", "Target-PG-Table").replace("public.sales", " Public.Sales ")
    typed = typed.replace('"replace"', '"REPLACE"').replace("120", '"2m"').replace('"exports"', '"gs://exports/"')
    assert read(typed) == read(TOML)


def test_variables_beat_the_file_only_when_set(read, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text("PGUSER=dotenv\nPGDATABASE=dotenv\n")
    variables = {"PGHOST": "", "PGPORT": "6000", "PGDATABASE": "other", "PGPASSWORD": " p ", "BQEXPORT": "TRUE"}
    variables |= {"PGIMPORT": "false", "GCSNAME": "b2", "GCSFOLDER": "f2", "BQ2PGSA": "k2"}
    for name, value in (variables | {"PROXYHOST": "h2", "PROXYUSER": "u2", "PROXYPASSWORD": "p2"}).items():
        monkeypatch.setenv(name, value)
    config = read(TOML)
    assert (config.db.host, config.db.port, config.db.dbname, config.db.user) == (
        "127.0.0.1",
        "6000",
        "other",
        "dotenv",
    )
    assert (config.export, config.import_, config.gcs_name, config.gcs_folder) == (True, False, "b2", "f2")
    secrets = (config.db.password, config.proxy_host, config.proxy_password)
    assert [each.get_secret_value() for each in secrets] == [" p ", "h2", "p2"]
    assert (config.sa_path.name, config.proxy_user) == ("k2", "u2")
    monkeypatch.setenv("BQEXPORT", "perhaps")
    with pytest.raises(PricingError, match="BQEXPORT: Input should be a valid boolean"):
        read(TOML)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "integrations: Field required"),
        (LEAST + 'metod = "replace"', "integrations #1 metod: unknown key; did you mean method?"),
        (LEAST + "keep_days = 3", "put it above the first ["),
        (LEAST + 'method = "merge"', "'append', 'replace' or 'upsert'"),
        (LEAST + 'method = "upsert"', "upsert needs a key"),
        (LEAST + 'key = "id"', "append takes no key"),
        (LEAST + 'target_pg_table = "sales"', "write it as schema.table"),
        (LEAST + 'target_pg_table = "a.b.c"', "write it as schema.table"),
        (LEAST + f'target_pg_table = "a.{"é" * 32}"', "63 bytes"),
        (LEAST + "timeout = -1", "timeout"),
        (LEAST + LEAST.replace('"a"', '"A"'), "two integrations are named"),
        (LEAST.replace('"a"', '"../a"'), "it names a folder"),
        (LEAST.replace("[[integrations]]", "[integrations]"), "[[integrations]]"),
        ('gcs_folder = "a/../b"\n' + LEAST, "it names a folder"),
        (TOML + LEAST + 'target_pg_table = "public.SALES"', "'sales' would replace the rows"),
        (TOML.replace('"hush-2"', '["hush"]'), "db password"),
        (TOML.replace('"hush-2"', "hush"), "not valid TOML: Invalid value (at line 10"),
        (TOML.replace('"postgresql"', '"mysql"'), "db dbtype"),
        (TOML.replace('password = "hush-2"', 'sslkey = "-----BEGIN hush"'), "db sslkey: give the path"),
        (TOML.encode("utf-16"), "save it as UTF-8"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("#" * 4_000_001, "larger than"),
        (EDN.replace('"hush-2"', "`hush"), "not valid EDN at line 6"),
        (EDN.replace('"hush-2"', '"hush"]'), "not valid EDN at line 6"),
        (EDN.replace('"hush-2"', ""), "a key without a value"),
        (EDN.replace('"hush-2"', "not hush really"), "every key must be a keyword"),
        (EDN.replace('"hush-2"', "#env hush"), "not valid EDN"),
        (EDN.replace(":timeout 120", ":timeout 120 :METHOD :append"), "set twice"),
        (EDN + EDN, "exactly one map"),
    ],
    ids=lambda value: value[-24:] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_is_explained_without_its_passwords(read, text, message):
    with pytest.raises(PricingError) as refused:
        read(text, "sync.edn" if str(text).startswith("\n;;") else "sync.toml")
    assert message in str(refused.value)
    assert "hush" not in str(refused.value)


def test_wrong_usage(local_sync):
    local_sync.configure({"name": "sales"})
    assert local_sync.cli("--no-export", "--no-import").exit_code == 2
    assert "unknown integration 'sale'; did you mean sales?" in local_sync.cli("--only", "sale").stderr
    assert "it has no query" in local_sync.cli().stderr


def test_a_bucket_with_duckdb_is_set_aside_aloud(local_sync):
    local_sync.product.variables["STORAGE_EMULATOR_HOST"] = "http://127.0.0.1:9"
    local_sync.configure({"query": "SELECT 1 AS n"}, gcs_name="unused")
    assert "not in the bucket" in local_sync.cli().stderr
    assert local_sync.rows() == [(1,)]
    local_sync.product.variables["DUCKDB_PATH"] = "absent.duckdb"
    assert "set GCP_PROJECT or sa_path" in local_sync.cli().stderr


def test_the_password_may_come_from_pgpass(local_sync, monkeypatch, tmp_path):
    (tmp_path / "pgpass").write_text("*:*:*:*:" + PASSWORD.replace(":", "\\:"))
    (tmp_path / "pgpass").chmod(0o600)
    monkeypatch.setenv("PGPASSFILE", str(tmp_path / "pgpass"))
    local_sync.configure({"query": "SELECT 1 AS n"}, db=local_sync.database._asdict() | {"password": ""})
    assert local_sync.run().imported_rows == 1


@pytest.mark.parametrize("fault", ["none", "password", "port"])
def test_no_password_is_logged(local_sync, fault):
    change = {"none": {}, "password": {"password": "s3cret but wrong"}, "port": {"port": free_port()}}[fault]
    proxy = {"proxy_host": "127.0.0.1:9", "proxy_user": "gate", "proxy_password": "s3cret"}
    local_sync.configure({"query": "SELECT 1 AS n"}, db=local_sync.database._asdict() | change, **proxy)
    local_sync.product.variables["LOG_LEVEL"] = "DEBUG"
    result = local_sync.cli()
    assert ("cannot connect to PostgreSQL" in result.stderr) == bool(result.exit_code) == (fault != "none")
    assert "s3cret" not in result.stdout + result.stderr


class Proxy(BaseHTTPRequestHandler):
    def forward(self):
        self.server.seen.add((self.path.split("/")[2], b64decode(self.headers["Proxy-Authorization"][6:]).decode()))
        with requests.Session() as session:
            session.trust_env = False
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.server.bodies += body
            reply = session.request(self.command, self.path, data=body, headers=dict(self.headers))
        self.send_response(reply.status_code)
        self.send_header("Content-Type", reply.headers.get("Content-Type", ""))
        self.send_header("Content-Length", str(len(reply.content)))
        self.end_headers()
        self.wfile.write(reply.content)

    do_GET = do_POST = do_PUT = forward

    def log_message(self, *_):
        pass


@pytest.fixture
def proxy(monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as server:
        server.seen, server.bodies = set(), b""
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def key_file(tmp_path):
    key = rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    content = {"type": "service_account", "project_id": PROJECT, "client_email": "sync@example.invalid"}
    file = tmp_path / "key.json"
    file.write_text(json.dumps(content | {"private_key": key.decode(), "token_uri": "http://127.0.0.1:9/token"}))
    return file


def test_a_bq2pg_file_runs_as_it_is(cloud_sync, emulators, proxy, key_file, tmp_path):
    """With none of our settings: the project is the key's, and Google is reached through the proxy."""
    db = cloud_sync.database
    cloud_sync.product.variables = {
        "BIGQUERY_EMULATOR_HOST": emulators.bigquery,
        "STORAGE_EMULATOR_HOST": emulators.storage,
    }
    cloud_sync.file = tmp_path / "bq2pg.edn"
    cloud_sync.file.write_text(f"""
        {{:export? true :import? true :gcs-name "{emulators.new_bucket()}" :gcs-folder "bq2pg" :sa-path "{key_file}"
          :proxy-host "127.0.0.1:{proxy.server_port}" :proxy-user "gate" :proxy-password "p@ss:/word"
          :db {{:dbtype "postgres" :dbname "{db.dbname}" :user "{db.user}" :host "{db.host}" :port {db.port}
                :password "{db.password}"}}
          :integrations [{{:name "sales" :query "SELECT 1 AS n" :location "EU" :method "replace" :timeout 5
                           :target-pg-table "{cloud_sync.schema}.t"}}]}}""")
    before = dict(os.environ)
    result = cloud_sync.cli()
    assert result.exit_code == 0, result.stderr
    assert cloud_sync.rows() == [(1,)]
    assert proxy.seen == {(url.removeprefix("http://"), "gate:p@ss:/word") for url in emulators[:2]}
    assert set(re.findall(rb'"location": "(\w+)"', proxy.bodies)) == {b"EU"}
    assert dict(os.environ) == before


def test_a_bare_proxy_host_only_says_whose_credentials_these_are(read, proxy, server, monkeypatch):
    config = read(f'proxy_host = "127.0.0.1"\nproxy_user = "gate"\nproxy_password = "p@ss"\n{LEAST}')
    monkeypatch.setenv("http_proxy", f"127.0.0.1:{proxy.server_port}")
    monkeypatch.setenv("https_proxy", "http://localhost:9")
    with google_access(config, Settings()):
        requests.get(server.url)
        assert os.environ["https_proxy"] == "http://localhost:9"
    assert proxy.seen == {(server.url.removeprefix("http://"), "gate:p@ss")}


def test_a_bare_proxy_host_sets_no_proxy(cloud_sync, proxy):
    cloud_sync.configure({"query": "SELECT 1 AS n"}, proxy_host="127.0.0.1", proxy_user="gate")
    result = cloud_sync.cli()
    assert result.exit_code == 0 and "proxy_host is not used" in result.stderr


def test_bq2pgs_ssl_keys_verify_the_server_and_show_a_certificate(local_sync, tmp_path):
    (server, server_key), (other, _) = self_signed("server"), self_signed("other")
    client, client_key = self_signed("app", serialization.Encoding.DER)  # as JDBC takes it
    for name, content in {"server.crt": server, "other.crt": other, "app.crt": client, "app.pk8": client_key}.items():
        (tmp_path / name).write_bytes(content)
        (tmp_path / name).chmod(0o600)
    rules = b"host all postgres 127.0.0.1/32 scram-sha-256\nhostssl all app 127.0.0.1/32 cert\n"
    files = {"server.crt": server, "server.key": server_key, "root.crt": client, "pg_hba.conf": rules}

    def error(database, keys):
        local_sync.file = tmp_path / "bq2pg.edn"
        local_sync.file.write_text(f"""
            {{:db {{:host "127.0.0.1" :port {database.port} :dbname "postgres" :ssl true {keys}}}
              :integrations [{{:name "a" :query "SELECT 1 AS n" :target-pg-table "public.t"}}]}}""")
        return local_sync.run().error

    with running_postgres(files, ssl="on", ssl_ca_file="root.crt", fsync="off") as database:
        database.run("CREATE ROLE app LOGIN SUPERUSER")
        app = f':user "app" :sslcert "{tmp_path}/app.crt" :sslkey "{tmp_path}/app.pk8" :sslrootcert'
        assert error(database, f'{app} "{tmp_path}/server.crt"') is None
        assert database.run("TABLE t") == [(1,)]
        assert "certificate verify failed" in error(database, f'{app} "{tmp_path}/other.crt"')
    assert "server does not support SSL" in error(local_sync.database, f':user "postgres" :password "{PASSWORD}"')


def test_googles_clients_find_the_service_account(read, key_file):
    with google_access(read(f'sa_path = "{key_file}"\n{LEAST}'), Settings(gcp_project="mine")) as settings:
        assert os.environ["GOOGLE_APPLICATION_CREDENTIALS"] == str(key_file)  # else Google would search elsewhere
        credentials, _ = google.auth.default()
    assert (credentials.service_account_email, settings.gcp_project) == ("sync@example.invalid", "mine")


def test_a_key_pasted_in_place_of_its_path_is_not_repeated(read):
    with (
        pytest.raises(PricingError, match="sa_path or BQ2PGSA") as refused,
        google_access(read(f'sa_path = "hush"\n{LEAST}'), Settings()),
    ):
        pass
    assert "hush" not in str(refused.value)


def test_the_shipped_example_keeps_the_instance_prices(sync, tmp_path):
    tree, product = PriceTree(tmp_path / "prices"), sync.product
    publish_sample(tree, Edition("20260101000000"), ["AmazonEC2", "AmazonRDS"], types=2)
    product.load()
    sync.database = sync.database.sibling()
    product.variables |= sync.database.variables()
    for _ in range(2):
        result = product.cli("pg-sync", ROOT / "examples/instance_prices.toml")
        assert result.exit_code == 0, result.stderr
    rows = sync.sql("SELECT hourly, snapshot_date FROM aws_on_demand_prices WHERE instance_type = 'm7g.large'")
    today = datetime.now(UTC).date()
    assert sorted(rows) == [(Decimal(each["hourly"]), today) for each in product.json("price", "m7g.large")]
    assert sync.sql("SELECT MIN(hourly) > 0, COUNT(DISTINCT service_code) FROM aws_on_demand_prices") == [(True, 2)]
