from tests.changes.toy import project

__all__ = ["project"]
