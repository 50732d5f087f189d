"""The text explorer of the HTML report."""
