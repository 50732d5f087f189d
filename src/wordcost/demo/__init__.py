"""The demo, and the study that `wordcost init` writes: texts written for wordcost, and simulated readers."""
