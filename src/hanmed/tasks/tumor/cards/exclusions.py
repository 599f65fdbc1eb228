"""What a report rules out, so that it can answer a suspicion in an earlier one."""

import re
from collections.abc import Iterator, Sequence

from hanmed.core.schema import Record
from hanmed.tasks.tumor.reading.evidence import Rank
from hanmed.tasks.tumor.reading.report import Report
from hanmed.tasks.tumor.reading.verdicts import verdicts_of
from hanmed.tasks.tumor.words.sites import read_site

_EXCLUDES = re.compile("排除|除外")


def _of_metastases(report: Report) -> Iterator[tuple[tuple[int, int], str]]:
    for start, end in report.places_of("metastasis"):
        if report.assertion(start, end).negated:
            first, last = report.clauses.around(start, end)
            is_excluded = _EXCLUDES.search(report.text, first, last)
            first = report.sentences.around(start, end)[0] if is_excluded else first
            if sites := report.sites_within(first, start):
                yield sites[0], "excluded" if is_excluded else "not_seen"


def _benign_specimens(report: Report) -> Iterator[tuple[tuple[int, int], str]]:
    for start, end in report.specimens:
        last = report.sentences.around(start, end)[1]
        is_benign = report.rank_at(end) > Rank.CLINICAL and verdicts_of(report).is_benign(end, last)
        if is_benign:
            yield report.sites_within(start, end)[0], "benign"


def ruled_out(report: Report, tumors: Sequence[Record]) -> list[Record]:
    """Each organ whose specimen was benign, or in which a metastasis is denied."""
    has_brackets = "(" in report.text and not tumors
    found = (*_of_metastases(report), *(_benign_specimens(report) if has_brackets else ()))
    sites = dict.fromkeys((read_site(report.text[start:end]), how) for (start, end), how in found)
    involved = {own["organ"] for tumor in tumors for own in tumor["metastases"]}
    return [
        Record(organ=site.organ, laterality=site.laterality, how=how)
        for site, how in sites
        if site.organ and site.organ not in involved
    ]
