"""GCP projects and datasets: which ones a repository names, and what each becomes."""
