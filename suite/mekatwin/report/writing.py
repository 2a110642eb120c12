"""Writing a run's report."""

from pathlib import Path

from mekatwin.runs import Run


def write_report(run: Run, against: str | None = None) -> Path:
    """Write report.html, figures/ and tables/ into the run's folder.

    Parameters
    ----------
    run : Run
        What `mekatwin.open_run` returns. It may be unfinished.
    against : str, optional
        The method against which each other is tested; by default the experiment's, or else the control.

    Returns
    -------
    Path
        That of the page.
    """
    # Only the page needs Matplotlib, which is slow to import and needs a folder.
    from mekatwin.report.page import write_page

    return write_page(run, against)
