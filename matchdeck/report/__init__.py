"""What ML engineers read: comparisons, experiment results and the HTML page of a model."""
