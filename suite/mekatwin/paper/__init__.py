"""All that is particular to the 2014 paper: its protocol, its readings and its claims."""
