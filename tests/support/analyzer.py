"""Checks each statement that the tests send to BigQuery with ZetaSQL, Google's own analyzer.

The emulator accepts much that BigQuery refuses. The analyzer sees the tables, views and functions that were created.
"""

import re
import threading
from functools import cache
from itertools import accumulate

import sqlglot
import wasmtime
from zetasql import types
from zetasql.api import Analyzer, CatalogBuilder, TableBuilder
from zetasql.core import wasm_client

_FULL_NAME = re.compile(r"`[\w.:-]+\.(\w+)`")
_RUN_ID = re.compile(r"_[0-9a-f]{32}")
_KINDS = {"INTEGER": "INT64", "BOOLEAN": "BOOL", "FLOAT": "DOUBLE", "FLOAT64": "DOUBLE"}
_LOOP = re.compile(r"DECLARE (\w+) (\w+);\s*REPEAT\s*SET \1 = (.*?);(.*);\s*UNTIL (.*)END REPEAT", re.DOTALL)


def _caching_config():
    config = wasmtime.Config()
    config.cache = True  # compiling the analyzer takes 18 s
    return config


wasm_client.Config = _caching_config


@cache
def language():
    options = types.LanguageOptions.maximum_features()
    options.product_mode = types.ProductMode.PRODUCT_EXTERNAL
    options.reserved_keywords = ["QUALIFY"]
    options.enabled_language_features.remove(types.LanguageFeature.FEATURE_JSON_TYPE_COMPARISON)
    options.supported_statement_kinds = [kind for kind in types.ResolvedNodeKind if kind.name.endswith("_STMT")]
    return options


def _type(name):
    return types.Type(type_kind=types.TypeKind[f"TYPE_{_KINDS.get(name, name)}"])


def _array(element):
    return types.Type(type_kind=types.TypeKind.TYPE_ARRAY, array_type=types.ArrayType(element_type=element))


def _parameter_type(parameter):
    return _array(_type(parameter.array_type)) if hasattr(parameter, "array_type") else _type(parameter.type_)


def _statements(script):
    if loop := _LOOP.fullmatch(script.strip()):
        name, kind, value, body, until = loop.groups()
        return [f"SELECT {value}", body, f"SELECT {until} FROM (SELECT CAST(NULL AS {kind}) AS {name})"]
    ends = [token.start for token in sqlglot.tokenize(script, "bigquery") if token.token_type.name == "SEMICOLON"]
    parts = (script[start + 1 : end] for start, end in zip([-1, *ends], [*ends, len(script)], strict=True))
    return [part for part in parts if part.strip()]


class Checker:
    def __init__(self):
        self.checked = set()
        self._columns = {}
        self._arguments = {}  # of each table function, as declared
        self._lock = threading.Lock()

    def add_table(self, name, schema):
        self._columns[_RUN_ID.sub("", name)] = [(field.name, _type(field.field_type)) for field in schema]

    def check(self, script, parameters=()):
        script = _RUN_ID.sub("", _FULL_NAME.sub(r"`\1`", script))
        with self._lock:
            signature = (script, repr([_parameter_type(each) for each in parameters]))
            if signature in self.checked:
                return
            is_in_transaction = False
            for statement in _statements(script):
                kind = type(self._analyze(statement, parameters)).__name__
                is_in_transaction = kind == "ResolvedBeginStmt" or (is_in_transaction and kind != "ResolvedCommitStmt")
                is_ddl = re.match(r"\s*(CREATE(?! (OR REPLACE )?TEMP)|ALTER|DROP)", statement)
                assert not (is_in_transaction and is_ddl), f"BigQuery allows no DDL in a transaction: {statement}"
            self.checked.add(signature)

    def _analyze(self, statement, parameters):
        catalog = CatalogBuilder("bigquery").with_builtin_functions(
            types.ZetaSQLBuiltinFunctionOptions(language_options=language())
        )
        for name in set(re.findall(r"`(\w+)`", statement)):
            if name in self._columns:
                table = TableBuilder(name)
                for column in self._columns[name]:
                    table.add_column(*column)
                catalog.add_table(table.build())
        declared = [types.AnalyzerOptions.QueryParameter(name=p.name, type=_parameter_type(p)) for p in parameters]
        options = types.AnalyzerOptions(language_options=language(), query_parameters=declared)
        try:
            resolved = Analyzer(options, catalog.build()).analyze_statement(self._without_calls(statement))
        except Exception as error:
            raise AssertionError(f"BigQuery would refuse this: {error}\n{statement}") from None
        self._remember(statement, resolved)
        return resolved

    def _remember(self, statement, resolved):
        kind = type(resolved).__name__
        if kind not in ("ResolvedCreateViewStmt", "ResolvedCreateTableFunctionStmt"):
            return
        name, columns = resolved.name_path[-1], [(c.name, c.column.type) for c in resolved.output_column_list]
        self._columns[name] = columns
        if kind == "ResolvedCreateTableFunctionStmt":
            self._arguments[name] = re.search(rf"`{name}`\((.*?)\) OPTIONS", statement)[1]

    def _without_calls(self, statement):
        """This build of the analyzer aborts on a table function's call, so a table and a typed STRUCT stand in."""
        tokens = sqlglot.tokenize(statement, "bigquery")
        for at in reversed(range(1, len(tokens) - 1)):
            before, name, *rest = tokens[at - 1 :]
            if name.text in self._arguments and rest[0].text == "(" and before.text.upper() != "FUNCTION":
                kinds = (each.token_type.name for each in rest)
                depths = list(accumulate((kind == "L_PAREN") - (kind == "R_PAREN") for kind in kinds))
                end = rest[depths.index(0)].end + 1
                arguments = f"STRUCT<{self._arguments[name.text]}>{statement[rest[0].start : end]}"
                stand_in = f"(SELECT * FROM `{name.text}` WHERE {arguments} IS NULL)"
                return self._without_calls(statement[: name.start] + stand_in + statement[end:])
        return statement


@cache
def watch_bigquery():
    """From now on, whatever this process has run on BigQuery must also pass the analyzer."""
    from google.cloud import bigquery

    checker, create_table, query = Checker(), bigquery.Client.create_table, bigquery.Client.query

    def watched_create_table(client, table, *args, **kwargs):
        checker.add_table(table.table_id, table.schema)
        return create_table(client, table, *args, **kwargs)

    def watched_query(client, sql, job_config=None, *args, **kwargs):
        job = query(client, sql, job_config, *args, **kwargs)
        job.result(job_retry=None)  # a statement that the emulator refuses raises here
        checker.check(sql, job_config.query_parameters if job_config else ())
        return job

    bigquery.Client.create_table, bigquery.Client.query = watched_create_table, watched_query
    return checker
