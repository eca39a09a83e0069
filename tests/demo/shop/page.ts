import { handleClick } from "./cart";

export function mount(button: HTMLElement, output: HTMLElement, cartId: string) {
  button.addEventListener("click", async () => {
    output.textContent = await handleClick(cartId);
  });
}
