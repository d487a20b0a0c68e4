"""Invented Spot feeds in the shape of AWS's."""

import json

HOURLY = {"m7g.large": "0.03", "m7g.xlarge": "0.02"}


def prices(hourly):
    sizes = [
        {
            "size": name,
            "valueColumns": [{"name": "linux", "prices": {"USD": price}}, {"name": "mswin", "prices": {"USD": "N/A*"}}],
        }
        for name, price in hourly.items()
    ]
    regions = [{"region": "us-east-1", "instanceTypes": [{"sizes": sizes}, {"sizes": sizes[:1]}]}]
    return json.dumps({"config": {"rate": "perhr", "regions": regions}})


def write_feeds(folder, hourly=HOURLY):
    """Returns the settings that load them."""
    bands = {"us-east-1": {"Linux": {"m7g.large": {"s": 60, "r": 1}}}}
    advisor = {"ranges": [{"index": 0, "label": "<5%"}, {"index": 1, "label": "5-10%"}], "spot_advisor": bands}
    (folder / "spot.json").write_text(prices(hourly))
    (folder / "advisor.json").write_text(json.dumps(advisor))
    places = {"AWS_SPOT_PRICES_URL": str(folder / "spot.json"), "AWS_SPOT_ADVISOR_URL": str(folder / "advisor.json")}
    return {"AWS_INCLUDE_SPOT": "true", **places}
