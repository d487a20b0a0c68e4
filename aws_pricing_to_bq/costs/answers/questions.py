"""What `cur show` answers. Each is the `.sql` file of its name."""

from enum import StrEnum


class Question(StrEnum):
    services = "services"
    daily = "daily"
    iceberg = "iceberg"
    movers = "movers"
    unused = "unused"
    buying = "buying"
    list = "list"
    above_list = "above-list"
    price_effects = "price-effects"
