"""Token prices: AWS's real Bedrock file, and invented prices in the shape of its Marketplace offer."""

import json
from decimal import Decimal

import pytest

from aws_pricing_to_bq.prices.estimates.estimate import estimate
from aws_pricing_to_bq.prices.models import models
from aws_pricing_to_bq.sample.tree import PriceTree
from tests.conftest import ENGINES
from tests.support.offers import V1, offer, public_data

REAL = "pricelist/mirror/offers/v1.0/aws/AmazonBedrock/20250723010647/aws-other/index.json"
MARKETPLACE = {  # usage: price, then the kind, tier and scope that it means
    "InputTokenCount": ("3.3", "input", "standard", "regional"),
    "InputTokenCount_Global": ("3", "input", "standard", "global"),
    "OutputTokenCount_Global_Batch": ("7.5", "output", "batch", "global"),
    "cache_read_tokens_global_standard": ("0.3", "cache_read", "standard", "global"),
    "input_tokens_long_ctx_standard": ("6.6", "input", "long_context", "regional"),
    "input_tokens_overnight": ("1", "input", "other", "regional"),
    "thought_tokens_standard": ("2", "other", "other", "regional"),
}


def marketplace():
    document = offer({usage: facts[0] for usage, facts in MARKETPLACE.items()})
    for usage in MARKETPLACE:
        attributes = {"usagetype": f"USE1-MP:USE1_{usage}-Units", "servicename": "Claude X (Amazon Bedrock Edition)"}
        document["products"][usage]["attributes"] = attributes
        document["terms"]["OnDemand"][usage][f"{usage}.T"]["priceDimensions"][f"{usage}.T"]["unit"] = "1M tokens"
    return document


@pytest.fixture(scope="module", params=ENGINES)
def bedrock(request, make_product, tmp_path_factory):
    tree = PriceTree(tmp_path_factory.mktemp("bedrock"))
    tree.publish("AmazonBedrock", V1, {"aws-other": public_data(REAL).read_bytes()})
    tree.publish("AmazonBedrockFoundationModels", V1, {"us-east-1": marketplace()})
    (product := make_product(request.param, tree.folder)).load()
    return product


def test_every_token_price_appears_once(bedrock):
    expected = [(usage, Decimal(facts[0])) for usage, facts in MARKETPLACE.items()]
    for sku, terms in json.loads(public_data(REAL).read_bytes())["terms"]["OnDemand"].items():
        rates = [rate for term in terms.values() for rate in term["priceDimensions"].values()]
        expected += [(sku, Decimal(rate["pricePerUnit"]["USD"]) * 1000) for rate in rates if "token" in rate["unit"]]
    answer = models(bedrock.warehouse)
    assert sorted((row["sku"], row["price_per_million"]) for row in answer) == sorted(expected)
    other = [row for row in answer if row["tier"] == "other"]
    assert all("optimizePrompt" in row["usage_type"] or row["sku"] in MARKETPLACE for row in other)
    assert f"12 of these {len(expected)} prices ({12 / len(expected):.1%}) could not be" in answer.notes[-1]


def test_the_marketplace_offer(bedrock):
    rows = models(bedrock.warehouse, "anthropic x", region="virginia")
    found = {row["sku"]: (row["token_kind"], row["tier"], row["scope"]) for row in rows if row["model"] == "Claude X"}
    assert found == {usage: facts[1:] for usage, facts in MARKETPLACE.items()}


def test_tokens_in_an_estimate(bedrock):
    items = ['50M "nova pro" input', "1M nova pro output batch", "2M claude x input", "2M claude x input global"]
    rows = estimate(bedrock.warehouse, items, region="us-east-1,eu-west-1")
    assert [row["monthly"] for row in rows][::2] == [40, Decimal("1.6"), Decimal("6.6"), 6]
    assert [row["monthly"] for row in rows][5] is None


def test_an_unknown_model(bedrock):
    assert "did you mean Nova Pro" in bedrock.cli("models", "nova", "prro").stderr
    assert "did you mean Nova Pro" in bedrock.cli("estimate", "1M nova prro input", "--region", "us-east-1").stderr
