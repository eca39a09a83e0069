"""From a call to a proposal: matching, and explaining what does not match."""
