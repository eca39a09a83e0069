export interface Item {
  name: string;
  price: number;
  quantity: number;
}

export async function fetchCart(id: string): Promise<{ items: Item[] }> {
  const response = await fetch(`/carts/${id}`);
  return response.json();
}
