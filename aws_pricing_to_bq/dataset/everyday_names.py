"""What people call things, and what AWS's list calls them. Every command that takes words reads this one table."""

from typing import NamedTuple

from aws_pricing_to_bq.dataset.aws_names import DATA_TRANSFER


class Usage(NamedTuple):
    service_code: str
    usage_type: str  # without the region's prefix
    operation: str = ""  # where the usage type has several


def _balancer(operation: str) -> tuple[Usage, ...]:
    return Usage("AWSELB", "LoadBalancerUsage", operation), Usage("AWSELB", "LCUUsage", operation)


_VOLUMES = tuple(Usage("AmazonEC2", f"EBS:VolumeUsage.{kind}") for kind in ("gp3", "gp2", "io2", "piops", "st1", "sc1"))

# The usage that is most often meant comes first.
_TABLE: dict[str, tuple[Usage, ...]] = {
    "egress, bandwidth, data transfer out, internet traffic": (Usage(DATA_TRANSFER, "DataTransfer-Out-Bytes"),),
    "ingress, data transfer in": (Usage(DATA_TRANSFER, "DataTransfer-In-Bytes"),),
    "cross-az, cross az, inter-az": (Usage(DATA_TRANSFER, "DataTransfer-Regional-Bytes"),),
    "disk, block storage, ebs, volume": _VOLUMES,
    "ssd": _VOLUMES[:4],
    "hdd": _VOLUMES[4:],
    "snapshot": (Usage("AmazonEC2", "EBS:SnapshotUsage"),),
    "load balancer, elb": (*_balancer("LoadBalancing:Application"), *_balancer("")),
    "alb, application load balancer": _balancer("LoadBalancing:Application"),
    "nlb, network load balancer": _balancer("LoadBalancing:Network"),
    "nat, nat gateway": (Usage("AmazonEC2", "NatGateway-Hours"), Usage("AmazonEC2", "NatGateway-Bytes")),
    "public ip, ip address, elastic ip, ipv4": (
        Usage("AmazonVPC", "PublicIPv4:InUseAddress"),
        Usage("AmazonVPC", "PublicIPv4:IdleAddress"),
        Usage("AmazonEC2", "ElasticIP:IdleAddress"),
    ),
    "privatelink, vpc endpoint": (Usage("AmazonVPC", "VpcEndpoint-Hours"), Usage("AmazonVPC", "VpcEndpoint-Bytes")),
    "object storage, bucket": (Usage("AmazonS3", "TimedStorage-ByteHrs"),),
    "file storage, nfs": (Usage("AmazonEFS", "TimedStorage-ByteHrs"),),
    "kubernetes, k8s": (Usage("AmazonEKS", "AmazonEKS-Hours:perCluster"),),
    "container": (Usage("AmazonECS", "Fargate-vCPU-Hours:perCPU"), Usage("AmazonECS", "Fargate-GB-Hours")),
    "function": (Usage("AWSLambda", "Lambda-GB-Second"), Usage("AWSLambda", "Request")),
    "logs": (Usage("AmazonCloudWatch", "DataProcessing-Bytes"), Usage("AmazonCloudWatch", "TimedStorage-ByteHrs")),
    "dns": (Usage("AmazonRoute53", "HostedZone"), Usage("AmazonRoute53", "DNS-Queries")),
}
EVERYDAY_NAMES = {name: usages for names, usages in _TABLE.items() for name in names.split(", ")}
