"""What runs after what: the DAG, its Prefect flows, their settings and the records of runs."""
