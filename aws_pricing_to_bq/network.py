"""What to tell a user whose request got no reply."""


def is_untrusted_certificate(error: BaseException) -> bool:
    """Each HTTP client wraps OpenSSL's error in its own, and all repeat its words."""
    return "CERTIFICATE_VERIFY_FAILED" in str(error)


def network_advice(error: BaseException, bundle_variables: str = "REQUESTS_CA_BUNDLE") -> str:
    if is_untrusted_certificate(error):
        return f"if a proxy signs with its own certificate, set {bundle_variables} to a PEM file that holds it"
    return "check the network and HTTPS_PROXY"
