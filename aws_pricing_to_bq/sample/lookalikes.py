"""Invented products that mislead a naive look-up as AWS's do: cheaper look-alikes, and prices that come in parts."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from aws_pricing_to_bq.sample.documents import (
    Edition,
    Item,
    Region,
    Term,
    Tier,
    code_of,
    offer_document,
    place_attributes,
)

LICENSE_FEES, DATA_TRANSFER = "AmazonRDSOCPULicenseFees", "AWSDataTransfer"

_LINUX = {"operatingSystem": "Linux", "tenancy": "Shared", "preInstalledSw": "NA", "capacitystatus": "Used"}
_LINUX |= {"licenseModel": "No License required", "marketoption": "OnDemand", "vcpu": "2", "memory": "8 GiB"}
_MAC = {"tenancy": "Host", "vcpu": "8", "memory": "16 GiB", "physicalProcessor": "Apple M1 chip"}
_EC2 = [  # family, usage type, operation, price, and what differs from plain Linux
    ("Compute Instance", "BoxUsage:m7g.large", "RunInstances:0002:box", "0.084",
     {"operatingSystem": "Windows", "licenseModel": "License Included - Infrastructure"}),
    ("Compute Instance", "BoxUsage:g5.xlarge", "RunInstances:CB", "0",
     {"marketoption": "CapacityBlock", "vcpu": "4", "memory": "16 GiB", "gpu": "1"}),
    ("Compute Instance (bare metal)", "HostBoxUsage:mac2.metal", "RunInstances", "0", _MAC),
    ("Dedicated Host", "HostUsage:mac2", "RunInstances", "0.68",
     _MAC | {"capacitystatus": "AllocatedHost", "memory": "NA"}),
    ("Compute Instance", "DedicatedUsage:u-6tb1.56xlarge", "RunInstances", "47.1",
     {"tenancy": "Dedicated", "vcpu": "224", "memory": "6 TiB"}),
]  # fmt: skip

_DATABASE = {"vcpu": "4", "memory": "16 GiB", "deploymentOption": "Single-AZ", "licenseModel": "No license required"}
_SQL_SERVER = {"databaseEngine": "SQL Server", "databaseEdition": "Standard", "licenseModel": "License included"}
_OWN = {"licenseModel": "Bring your own license"}
_RDS = [  # usage type, operation, price, and what differs from a plain database
    ("InstanceUsage:db.m7g.xlarge", "0210", "0.15",
     {"databaseEngine": "MySQL (on-premise for Outpost)", "locationType": "AWS Outposts"}),
    ("InstanceUsage:db.m7i.xlarge", "0012", "0.72", _SQL_SERVER | {"unbundledLicensing": "TRUE"}),
    ("InstanceUsage:db.m7i.xlarge", "0406", "0.61", _SQL_SERVER | {"licenseModel": "NA", "deploymentModel": "Custom"}),
    ("InstanceUsage:db.m7i.xlarge", "0005", "0.37",
     _OWN | {"databaseEngine": "Oracle", "databaseEdition": "Enterprise"}),
    ("InstanceUsage:db.m7i.xlarge", "0035", "0.39", {"databaseEngine": "Db2", "licenseModel": "Marketplace"}),
    ("InstanceUsage:db.r7g.xlarge", "0021", "0.56", {"databaseEngine": "Aurora PostgreSQL", "storage": "EBS Only"}),
    ("InstanceUsageIOOptimized:db.r7g.xlarge", "0021", "0.73",
     {"databaseEngine": "Aurora PostgreSQL", "storage": "Aurora IO Optimization Mode"}),
]  # fmt: skip


def ec2_lookalikes(region: Region) -> Iterator[Item]:
    for family, usage, operation, price, facts in _EC2:
        attributes = place_attributes("AmazonEC2", "Amazon Elastic Compute Cloud", region, usage, operation)
        attributes |= _LINUX | {"instanceType": usage.partition(":")[2]} | facts
        yield _item(region, family, attributes, price, "Hrs")


def rds_lookalikes(region: Region) -> Iterator[Item]:
    for usage, code, price, facts in _RDS:
        name, operation = "Amazon Relational Database Service", f"CreateDBInstance:{code}"
        attributes = place_attributes("AmazonRDS", name, region, usage.removesuffix("arge"), operation)
        attributes |= _DATABASE | {"instanceType": usage.partition(":")[2]} | facts
        yield _item(region, "Database Instance", attributes, price, "Hrs")
    for engine, code in (("MySQL", "0002"), ("PostgreSQL", "0014")):  # storage has a SKU for each engine
        for usage, price in (("RDS:GP3-Storage", "0.117"), ("RDS:Multi-AZ-GP3-Storage", "0.234")):
            attributes = place_attributes("AmazonRDS", name, region, usage, f"CreateDBInstance:{code}")
            yield _item(region, "Database Storage", attributes | {"databaseEngine": engine}, price, "GB-Mo")


def license_document(region: Region, edition: Edition) -> dict[str, Any]:
    def items() -> Iterator[Item]:
        for usage, price in (("SQLServerLicenseUsage", "0.125"), ("WindowsOSLicenseUsage", "0.047")):
            attributes = place_attributes(LICENSE_FEES, "RDS License Fees", region, usage, "CreateDBInstance:0012")
            yield _item(region, "Optimized License", attributes, price, "vCPU-Hours")

    return offer_document(LICENSE_FEES, edition, items)


def transfer_document(region: Region, edition: Edition) -> dict[str, Any]:
    def items() -> Iterator[Item]:
        for way, price in (("Out", "0.091"), ("In", "0"), ("Regional", "0.011")):
            attributes = place_attributes(DATA_TRANSFER, "AWS Data Transfer", region, f"DataTransfer-{way}-Bytes")
            yield _item(region, "Data Transfer", attributes, price, "GB")

    return offer_document(DATA_TRANSFER, edition, items)


def _item(region: Region, family: str, attributes: dict[str, str], usual: str, unit: str) -> Item:
    price, usage = round(Decimal(usual) * region.markup, 4), attributes["usagetype"]
    tier = Tier(price, unit, f"${price.normalize():f} per {unit} of {usage}")
    return Item(code_of(region.code, usage, attributes["operation"]), family, attributes, Term([tier]))
