// Asks the kernel for news of its work. It asks again only once that has answered.
function render({ model }) {
  const ask = () => setTimeout(() => model.send({}), 200);
  model.on("change:turn", ask);
  ask();
}

export default { render };
