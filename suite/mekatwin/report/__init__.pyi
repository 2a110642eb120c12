from .summary import print_summary as print_summary
from .writing import write_report as write_report
