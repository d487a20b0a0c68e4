"""What people call things, and what AWS's list calls them. Every command that takes words reads this one table."""

from typing import NamedTuple

from aws_pricing_to_bq.dataset.aws_names import DATA_TRANSFER


class Usage(NamedTuple):
    service_code: str
    usage_type: str  # without the region's prefix
    unit: str = ""  # in one spelling: AWS's own vary, and Fargate's memory is in plain "hours"
    description: str = ""
    operation: str = ""  # where the usage type has several
    multi_az: str = ""  # the usage type with a standby


_EC2, _S3, _RDS, _VPC, _ELB, _ECS = "AmazonEC2", "AmazonS3", "AmazonRDS", "AmazonVPC", "AWSELB", "AmazonECS"
_DYNAMODB, _CLOUDWATCH, _CLOUDFRONT = "AmazonDynamoDB", "AmazonCloudWatch", "AmazonCloudFront"
_ALB, _NLB = "LoadBalancing:Application", "LoadBalancing:Network"


def _rds_storage(kind: str, description: str) -> Usage:
    return Usage(_RDS, f"RDS:{kind}-Storage", "GB-month", description, multi_az=f"RDS:Multi-AZ-{kind}-Storage")


# Each is one meter, so it can be given a quantity.
METERS = {
    "gp3": Usage(_EC2, "EBS:VolumeUsage.gp3", "GB-month", "General purpose SSD volumes"),
    "gp2": Usage(_EC2, "EBS:VolumeUsage.gp2", "GB-month", "Older general purpose SSD volumes"),
    "io2": Usage(_EC2, "EBS:VolumeUsage.io2", "GB-month", "Provisioned IOPS volumes, without their IOPS"),
    "io1": Usage(_EC2, "EBS:VolumeUsage.piops", "GB-month", "Older provisioned IOPS volumes, without their IOPS"),
    "st1": Usage(_EC2, "EBS:VolumeUsage.st1", "GB-month", "Throughput HDD volumes"),
    "sc1": Usage(_EC2, "EBS:VolumeUsage.sc1", "GB-month", "Cold HDD volumes"),
    "gp3-iops": Usage(_EC2, "EBS:VolumeP-IOPS.gp3", "IOPS-month", "IOPS above the 3,000 of each gp3 volume"),
    "io1-iops": Usage(_EC2, "EBS:VolumeP-IOPS.piops", "IOPS-month", "IOPS of io1 volumes"),
    "snapshots": Usage(_EC2, "EBS:SnapshotUsage", "GB-month", "EBS snapshots"),
    "s3": Usage(_S3, "TimedStorage-ByteHrs", "GB-month", "S3 Standard"),
    "s3-ia": Usage(_S3, "TimedStorage-SIA-ByteHrs", "GB-month", "S3 Standard-Infrequent Access"),
    "s3-one-zone": Usage(_S3, "TimedStorage-ZIA-ByteHrs", "GB-month", "S3 One Zone-Infrequent Access"),
    "s3-intelligent": Usage(_S3, "TimedStorage-INT-FA-ByteHrs", "GB-month", "S3 Intelligent-Tiering, frequent tier"),
    "s3-glacier-instant": Usage(_S3, "TimedStorage-GIR-ByteHrs", "GB-month", "S3 Glacier Instant Retrieval"),
    "s3-glacier": Usage(_S3, "TimedStorage-GlacierByteHrs", "GB-month", "S3 Glacier Flexible Retrieval"),
    "s3-deep-archive": Usage(
        "AmazonS3GlacierDeepArchive", "TimedStorage-GDA-ByteHrs", "GB-month", "S3 Glacier Deep Archive"
    ),
    "s3-put": Usage(_S3, "Requests-Tier1", "requests", "PUT, COPY, POST and LIST on S3 Standard"),
    "s3-get": Usage(_S3, "Requests-Tier2", "requests", "GET and other requests on S3 Standard"),
    "efs": Usage("AmazonEFS", "TimedStorage-ByteHrs", "GB-month", "EFS Standard"),
    "egress": Usage(DATA_TRANSFER, "DataTransfer-Out-Bytes", "GB", "Data out to the internet"),
    "ingress": Usage(DATA_TRANSFER, "DataTransfer-In-Bytes", "GB", "Data in from the internet"),
    "cross-az": Usage(DATA_TRANSFER, "DataTransfer-Regional-Bytes", "GB", "Data between zones; count both ends"),
    "nat-gateway": Usage(_EC2, "NatGateway-Hours", "hours", "NAT gateways, without their data"),
    "nat-data": Usage(_EC2, "NatGateway-Bytes", "GB", "Data through NAT gateways"),
    "alb": Usage(_ELB, "LoadBalancerUsage", "hours", "Application Load Balancers, without capacity units", _ALB),
    "alb-lcu": Usage(_ELB, "LCUUsage", "hours", "Capacity units of Application Load Balancers", _ALB),
    "nlb": Usage(_ELB, "LoadBalancerUsage", "hours", "Network Load Balancers, without capacity units", _NLB),
    "nlb-lcu": Usage(_ELB, "LCUUsage", "hours", "Capacity units of Network Load Balancers", _NLB),
    "vpc-endpoint": Usage(_VPC, "VpcEndpoint-Hours", "hours", "Interface endpoints, one for each zone"),
    "vpc-endpoint-data": Usage(_VPC, "VpcEndpoint-Bytes", "GB", "Data through interface endpoints"),
    "cloudfront": Usage(_CLOUDFRONT, "US-DataTransfer-Out-Bytes", "GB", "CloudFront data to viewers in the US"),
    "cloudfront-requests": Usage(_CLOUDFRONT, "US-Requests-Tier2-HTTPS", "requests", "HTTPS requests from the US"),
    "hosted-zone": Usage("AmazonRoute53", "HostedZone", "zones", "Route 53 hosted zones"),
    "dns-queries": Usage("AmazonRoute53", "DNS-Queries", "queries", "Route 53 standard queries"),
    "lambda-requests": Usage("AWSLambda", "Request", "requests", "Lambda invocations"),
    "lambda-gb-seconds": Usage("AWSLambda", "Lambda-GB-Second", "GB-seconds", "Lambda duration on x86"),
    "lambda-arm-gb-seconds": Usage("AWSLambda", "Lambda-GB-Second-ARM", "GB-seconds", "Lambda duration on Arm"),
    "fargate-vcpu": Usage(_ECS, "Fargate-vCPU-Hours:perCPU", "hours", "Fargate vCPUs on x86"),
    "fargate-memory": Usage(_ECS, "Fargate-GB-Hours", "GB-hours", "Fargate memory on x86"),
    "eks": Usage("AmazonEKS", "AmazonEKS-Hours:perCluster", "hours", "EKS clusters, without their nodes"),
    "dynamodb-storage": Usage(_DYNAMODB, "TimedStorage-ByteHrs", "GB-month", "DynamoDB Standard tables"),
    "dynamodb-reads": Usage(_DYNAMODB, "ReadRequestUnits", "request units", "DynamoDB on-demand reads"),
    "dynamodb-writes": Usage(_DYNAMODB, "WriteRequestUnits", "request units", "DynamoDB on-demand writes"),
    "rds-gp3": _rds_storage("GP3", "RDS general purpose storage"),
    "rds-gp2": _rds_storage("GP2", "Older RDS general purpose storage"),
    "rds-io1": _rds_storage("PIOPS", "RDS provisioned IOPS storage, without its IOPS"),
    "rds-backup": Usage(_RDS, "RDS:ChargedBackupUsage", "GB-month", "RDS backups beyond the free allowance"),
    "aurora-storage": Usage(_RDS, "Aurora:StorageUsage", "GB-month", "Aurora Standard storage"),
    "aurora-io": Usage(_RDS, "Aurora:StorageIOUsage", "requests", "Aurora Standard reads and writes"),
    "cloudwatch-logs": Usage(_CLOUDWATCH, "DataProcessing-Bytes", "GB", "Logs taken in"),
    "cloudwatch-logs-storage": Usage(_CLOUDWATCH, "TimedStorage-ByteHrs", "GB-month", "Logs kept"),
    "cloudwatch-metrics": Usage(_CLOUDWATCH, "CW:MetricMonitorUsage", "metrics", "Custom metrics"),
}


def _meters(names: str) -> tuple[Usage, ...]:
    return tuple(METERS[name] for name in names.split())


_ANY_BALANCER = (Usage(_ELB, "LoadBalancerUsage"), Usage(_ELB, "LCUUsage"))

# Looser words. The usage that is most often meant comes first.
_WORDS: dict[str, tuple[Usage, ...]] = {
    "egress, bandwidth, data transfer out, internet traffic": _meters("egress"),
    "ingress, data transfer in": _meters("ingress"),
    "cross az, inter-az": _meters("cross-az"),
    "disk, block storage, ebs, volume": _meters("gp3 gp2 io2 io1 st1 sc1"),
    "ssd": _meters("gp3 gp2 io2 io1"),
    "hdd": _meters("st1 sc1"),
    "snapshot": _meters("snapshots"),
    "load balancer, elb": (*_meters("alb alb-lcu"), *_ANY_BALANCER),
    "alb, application load balancer": _meters("alb alb-lcu"),
    "nlb, network load balancer": _meters("nlb nlb-lcu"),
    "nat, nat gateway": _meters("nat-gateway nat-data"),
    "public ip, ip address, elastic ip, ipv4": (
        Usage(_VPC, "PublicIPv4:InUseAddress"),
        Usage(_VPC, "PublicIPv4:IdleAddress"),
        Usage(_EC2, "ElasticIP:IdleAddress"),
    ),
    "privatelink, vpc endpoint": _meters("vpc-endpoint vpc-endpoint-data"),
    "object storage, bucket": _meters("s3"),
    "file storage, nfs": _meters("efs"),
    "kubernetes, k8s": _meters("eks"),
    "container": _meters("fargate-vcpu fargate-memory"),
    "function": _meters("lambda-gb-seconds lambda-requests"),
    "logs": _meters("cloudwatch-logs cloudwatch-logs-storage"),
    "dns": _meters("hosted-zone dns-queries"),
}
# As a word to search for, `s3` is the whole service, and `gp3` all that has it in its name.
EVERYDAY_NAMES: dict[str, tuple[Usage, ...]] = {name: (usage,) for name, usage in METERS.items() if "-" in name}
EVERYDAY_NAMES |= {name: usages for names, usages in _WORDS.items() for name in names.split(", ")}
