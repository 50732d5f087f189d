"""From fixations to reading measures, on words and on regions of interest."""
