"""The first screen of a report: the question, the answer, one figure and the cautions."""
