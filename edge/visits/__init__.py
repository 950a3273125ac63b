"""Who comes and what they look at: a visit for each face, and each hour's totals."""
