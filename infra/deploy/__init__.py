"""Running on machines of your own: the image, the cluster package, alerts and a dashboard."""
