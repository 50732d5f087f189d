"""What a study found, as records that write results.json and read it back."""
