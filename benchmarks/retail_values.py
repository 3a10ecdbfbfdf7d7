"""Builds the converted retail project on the stand-in, and checks the vendor's 11 published values.

The project is clickzetta/bigquery2lakehouse-retail, converted, with dbt_utils installed. Only the
converted side is built, each model from the converted models before it.
"""

import argparse
import sys
from contextlib import ExitStack, closing
from pathlib import Path

from migrator.verify.conversion import Conversion
from migrator.verify.engines.local import LocalEngines
from migrator.verify.inputs.files import DataFolder
from migrator.verify.inputs.supply import Supply
from migrator.verify.request import Request
from migrator.verify.results import Verification
from migrator.verify.run import Run
from migrator.verify.trees import find_trees

COUNTRY = "from {report_customer_invoices} order by total_revenue desc limit 1"
PRODUCT = "from {report_product_invoices} order by total_quantity_sold desc limit 1"
PUBLISHED = {
    "select count(*) from {dim_customer}": "425",
    "select count(*) from {dim_datetime}": "604",
    "select count(*) from {dim_product}": "3792",
    "select count(*) from {fct_invoices}": "10178",
    f"select country {COUNTRY}": "United Kingdom",
    f"select round(total_revenue, 2) {COUNTRY}": "178690.92",
    f"select stock_code {PRODUCT}": "84077",
    f"select total_quantity_sold {PRODUCT}": "2880",
    "select min(year) from {report_year_invoices}": "2010",
    "select max(year) from {report_year_invoices}": "2010",
    "select round(sum(total_revenue), 2) from {report_year_invoices}": "197573.37",
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path, help="the converted dbt project or repository")
    parser.add_argument(
        "--data", type=Path, help="raw_invoices.csv and raw_country.csv, unless they are seeds"
    )
    options = parser.parse_args()
    request, trees = Request(data=options.data), find_trees(options.project, None)
    conversion = Conversion(trees, None)
    with closing(LocalEngines()) as engines, ExitStack() as stack:
        run = Run(request, trees, engines)
        pair = run.pair(conversion.projects[0], conversion, Verification(""), stack)
        nodes = pair.original.in_order(pair.original.selected((), ()))
        for table in Supply(pair, DataFolder(options.data), request).provide(nodes):
            print(f"{table.name}: {table.rows:,} rows ({table.origin})")
        side = pair.converted
        models = [pair.twin(node) for node in nodes if node.resource_type == "model"]
        for model in models:
            side.build(model)
        names = {model.name: side.name_of(model) for model in models}
        found = {
            sql: str(side.warehouse.execute(sql.format(**names)).rows[0][0]) for sql in PUBLISHED
        }
    for sql, value in PUBLISHED.items():
        print(f"{'ok   ' if found[sql] == value else 'WRONG'} {found[sql]:>14}  {sql}")
    return int(found != PUBLISHED)


if __name__ == "__main__":
    sys.exit(main())
