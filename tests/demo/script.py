"""The sample project, and what the scripted agent proposes in it."""

import shutil
from pathlib import Path

LOOP = "  let sum = 0;\n  for (const item of items) {\n    sum += item.price;\n  }\n  return sum;"
REDUCE = (
    "  const cost = (item: Item) => item.price * item.quantity;\n"
    "  return items.reduce((sum, item) => sum + cost(item), 0);"
)
EVERYWHERE = {"replace_all": True}

PROPOSALS = {
    "Count quantities in the total": [("cart.ts", LOOP, REDUCE)],
    "Name the handler for what it does": [
        ("cart.ts", "handleClick", "checkOut"),
        ("page.ts", "handleClick", "checkOut", EVERYWHERE),
    ],
    "Drop a debugging line": [("cart.ts", '  console.log("cart", cart);\n', "")],
}


def create_project(folder):
    return Path(shutil.copytree(Path(__file__).with_name("shop"), Path(folder, "shop"))).resolve()
