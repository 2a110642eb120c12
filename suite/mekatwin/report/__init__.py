"""Showing a run: a summary for the terminal, and a page with figures and tables."""

from mekatwin.report.page import write_report
from mekatwin.report.summary import print_summary

__all__ = ["print_summary", "write_report"]
