"""What editors do with a timeline of follow-ups: check it, try it and see its funnel."""
