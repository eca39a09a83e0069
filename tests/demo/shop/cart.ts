import { fetchCart, type Item } from "./api";

export function total(items: Item[]): number {
  let sum = 0;
  for (const item of items) {
    sum += item.price;
  }
  return sum;
}

export async function handleClick(id: string) {
  const cart = await fetchCart(id);
  console.log("cart", cart);
  return `Total due: ${total(cart.items)}`;
}
