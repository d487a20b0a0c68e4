"""The block reader against its oracle, the event reader."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aws_pricing_to_bq.pricelist import block_reader
from aws_pricing_to_bq.pricelist.block_reader import read_blocks
from aws_pricing_to_bq.pricelist.event_reader import read_events
from aws_pricing_to_bq.pricelist.files import SAVINGS_PLAN, SERVICE
from aws_pricing_to_bq.sample.documents import REGIONS, Edition
from aws_pricing_to_bq.sample.ec2 import ec2_document, plan_document
from aws_pricing_to_bq.sample.layout import aws_json
from tests.support.documents import files, rows_read
from tests.support.offers import V1


@settings(max_examples=150)
@given(files, st.integers(1, 400))
def test_both_readers_give_the_same_rows(file, block_size):
    assert rows_read(read_blocks, *file, block_size) == rows_read(read_events, *file, 1 << 20)


@pytest.mark.parametrize(("offer_type", "make"), [(SERVICE, ec2_document), (SAVINGS_PLAN, plan_document)])
@pytest.mark.parametrize("block_size", [3_000, 65_536])
def test_aws_layout_stays_on_the_fast_path_in_small_pieces(monkeypatch, offer_type, make, block_size):
    content = "".join(aws_json(make(REGIONS["eu-west-1"], Edition(V1), types=6))).encode()
    expected = rows_read(read_events, offer_type, content, 1 << 20)
    monkeypatch.delattr(block_reader, "read_events")
    assert rows_read(read_blocks, offer_type, content, block_size) == expected
    chunks = (content[at : at + block_size] for at in range(0, len(content), block_size))
    assert len(list(read_blocks(chunks, offer_type))) > len(content) / max(block_size, 30_000) / 2
