"""Whether two wordings mean the same: contrasts, changes of syntax, and the types of paraphrase."""
