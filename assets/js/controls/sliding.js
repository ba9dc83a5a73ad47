// The sliders that are being dragged. Meanwhile the page's script waits, and axes only grow.
export const dragged = new Set();

export const isSliding = () => [...dragged].some((slider) => slider.isConnected);
