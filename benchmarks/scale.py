"""How time and memory grow with the job: python benchmarks/scale.py [RECORDS] (Linux)

The records are invented and short, one in ten with a tumour, so the cost of each record is what shows.
"""

import csv
import json
import sys
import tempfile
from pathlib import Path

import pyarrow.json
import pyarrow.parquet
import xlsxwriter
from command import extract

TUMOUR, HEALTHY = (
    "右肺上叶见肿块，大小约3.2cm×2.7cm。右肺上叶癌，纵隔淋巴结转移。",
    "两肺纹理清晰，气管居中，未见异常。",
)


def write_inputs(folder: Path, count: int) -> None:
    with (
        (folder / "in.jsonl").open("w", encoding="utf-8") as lines,
        (folder / "in.csv").open("w", encoding="utf-8") as rows,
    ):
        table = csv.writer(rows)
        table.writerow(["住院号", "text"])
        for number in range(count):
            record = {"住院号": f"{number // 30:08}", "text": f"{number}号。{HEALTHY if number % 10 else TUMOUR}"}
            lines.write(json.dumps(record, ensure_ascii=False) + "\n")
            table.writerow(record.values())
    pyarrow.parquet.write_table(pyarrow.json.read_json(folder / "in.jsonl"), folder / "in.parquet")


def write_workbook(path: Path, count: int) -> None:
    """As wide as a hospital's export, with a number format on its ids."""
    with xlsxwriter.Workbook(path) as book:
        sheet, id_format = book.add_worksheet(), book.add_format({"num_format": "00000000"})
        sheet.write_row(0, 0, ["住院号", "text", *(f"项目{column}" for column in range(10))])
        for number in range(1, count + 1):
            sheet.write(number, 0, number, id_format)
            sheet.write_row(number, 1, [f"{number}号。{HEALTHY if number % 10 else TUMOUR}", *range(5), *"甲乙丙丁戊"])


def main(most: int) -> None:
    print("| Job | Size | Processor seconds | Peak MB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for count in (1000, most // 10, most):
            write_inputs(folder, count)
            for source, output in (("jsonl", "jsonl"), ("parquet", "parquet"), ("csv", "xlsx")):
                run = extract("tumor", folder / f"in.{source}", "-o", folder / f"out.{output}")
                cells = f"{source} to {output} | {count:,} records | {run.processor_seconds:.1f} | {run.megabytes:.0f}"
                print(f"| {cells} |", flush=True)
        run = extract("tumor", folder / "in.csv", "-o", folder / "out.csv", "--patient-column", "住院号")
        print(f"| csv to csv, with patients | {most:,} records | {run.processor_seconds:.1f} | {run.megabytes:.0f} |")
        write_workbook(folder / "in.xlsx", most // 10)
        run = extract("tumor", folder / "in.xlsx", "-o", folder / "out.xlsx")
        print(
            f"| xlsx to xlsx, 12 columns | {most // 10:,} records | {run.processor_seconds:.1f} | {run.megabytes:.0f} |"
        )
        for length in (most // 10, most):
            (folder / "long.txt").write_text((TUMOUR + HEALTHY) * (length // len(TUMOUR + HEALTHY)), "utf-8")
            run = extract("tumor", folder / "long.txt", "-o", folder / "out.jsonl")
            print(f"| One record | {length:,} characters | {run.processor_seconds:.1f} | {run.megabytes:.0f} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
