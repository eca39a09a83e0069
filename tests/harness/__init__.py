"""What tests, the demo and the benchmark use to drive Redline as its users do."""
