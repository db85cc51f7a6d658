"""What a source's definition may add to the audit."""

from ekwscraper.reading.yaml_file import Strict


class AuditRules(Strict):
    pass
