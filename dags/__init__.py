"""Airflow DAGs. They only wire jobs together, and import nothing of ours."""
