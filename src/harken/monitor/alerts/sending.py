"""One notification to one address, through Apprise."""

from apprise import Apprise, NotifyFormat, NotifyType

#: It reaches nobody, and stands in until there is a real address.
LOCAL_LOG = "syslog://"


def is_deliverable(url: str) -> bool:
    return Apprise.instantiate(url) is not None


def send(url: str, title: str, body: str, *, urgent: bool) -> bool:
    """Whether the other end took it. The text is escaped for services that read markup."""
    # One that is kept would space its messages by seconds.
    notifier = Apprise(Apprise.instantiate(url))
    kind = NotifyType.FAILURE if urgent else NotifyType.INFO
    return bool(notifier.notify(body, title, kind, body_format=NotifyFormat.TEXT))
