import { createRoot } from "react-dom/client";
import { followEvents } from "./api/events";
import { takeTokenFromAddress } from "./api/request";
import { App } from "./app";

takeTokenFromAddress();
followEvents();
const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);
