"""The bill's stored format, and the steps that lead to it. docs/architecture.md says how to add one."""

from aws_pricing_to_bq.costs import tables
from aws_pricing_to_bq.warehouse.migrations import StoredFormat, recording_derived

_MODELS_OF_VERSION_1 = (
    "cur_kinds cur_daily cur_steady_days cloudstats_dim_account_names cloudstats_dim_pricing_buckets "
    "cloudstats_dim_aws_products cloudstats_dim_instance_specs cur_focus_skus cur_clean_kinds cloudstats "
    "cloudstats_bill cloudstats_bill_iceberg cur_list_costs cloudstats_list_vs_paid cloudstats_above_list "
    "cloudstats_price_effects cloudstats_buying_options cloudstats_buying_efficiency cloudstats_cpu_ratecard "
    "cloudstats_wow_cost_movers"
)

FORMAT = StoredFormat(tables.FORMAT, [recording_derived(tables.FORMAT, _MODELS_OF_VERSION_1)], "the bill")
