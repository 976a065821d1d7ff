
// Ends the module of every component but the channel. Its data may come from Streamlit or, while a slider moves, from
// the channel, and in either order. Whichever has the later stamp is drawn.
export default function (component) {
  const parts = (window.sdmParts ??= {}), part = (parts[component.data.part.key] ??= {});
  const isOutdated = part.data?.part.session === component.data.part.session && part.data.part.stamp > component.data.part.stamp;
  part.draw = () => component.parentElement.isConnected && render({ ...component, data: part.data });
  if (!isOutdated) part.data = component.data;
  return render({ ...component, data: part.data });
}
