import {
  bare,
  type Component,
  choice,
  container,
  fillerStyle,
  flag,
  icon,
  keyed,
  leaf,
  number,
  reference,
  sized,
  text,
} from "./properties";

const label = bare(text());
const title = bare(text("title", "text"));
const size = choice("small medium large");
const compactSize = choice("small medium");
const orientation = choice("horizontal vertical");
const textStyle = choice("h1 h2 h3 h4 h5 h6 subtitle1 subtitle2 body1 body2 caption overline button");
const buttonStyle = choice("text outlined contained");
const density = choice("regular dense");
const field = { label, variant: choice("outlined filled standard"), value: text("v", "val") };
const surface = { elevation: number(), outline: choice("none solid dashed dotted") };
const shading = { background: choice("hatch crosshatch none"), denseBackground: flag };
const endIcons = { startIcon: icon(), endIcon: icon() };
const amount = { value: bare(number("n", "v", "val")), max: number() };
const CORNERS = "topLeft topRight bottomLeft bottomRight";

export const FLOW_DIRECTION = choice("TD LR");

/** The language's releases differ a little. What any of their references lists is here. */
export const COMPONENTS = {
  Wireframe: container({
    preset: choice("mobile landscape portrait"),
    w: number(),
    h: number(),
    visible: flag,
    background: reference(),
    anchor: reference("at"),
    direction: FLOW_DIRECTION,
    filler: fillerStyle,
  }),

  Stack: sized(
    container({
      direction: choice("row row-reverse column col column-reverse"),
      gap: number("spacing"),
      divider: flag,
      ...surface,
    }),
  ),
  Box: sized(container(surface)),
  Container: container({ max: number() }),
  Grid: sized(container({ cols: number("columns"), gap: number("spacing") })),
  Spacer: sized(leaf()),
  Anchor: sized(leaf()),
  Divider: leaf({ orientation, variant: choice("solid dashed dotted") }),

  Card: sized(container({ elevation: number(), variant: choice("elevation outlined") })),
  CardHeader: leaf({ label: title, subheader: text("subtext"), icon: icon(), closeIcon: icon() }),
  CardContent: container(),
  CardActions: container(),
  AppBar: container({ variant: density, ...shading }),
  Toolbar: container({ variant: density }),
  AccordionHeader: leaf({
    label: title,
    expanded: flag,
    disabled: flag,
    icon: icon(),
    expandedIcon: icon(),
    collapsedIcon: icon(),
    ...shading,
  }),
  AccordionBody: container(),

  Drawer: container({
    variant: choice("permanent overlay rail persistent temporary"),
    pin: choice("left right top bottom", "anchor"),
    divider: flag,
    open: flag,
    ...shading,
  }),
  Link: leaf({ label, variant: textStyle, underline: keyed(choice("none hover always")) }),
  Menubar: container(),
  MenuItem: leaf({ label, selected: flag, disabled: flag }),
  Tabs: container({ orientation, variant: choice("standard scrollable fullWidth") }),
  Tab: leaf({ label }),
  Breadcrumbs: container({ separator: bare(text()) }),
  Stepper: container({ orientation }),
  Step: leaf({ label, active: flag, completed: flag }),
  Pagination: leaf({ count: number(), page: number() }),
  BottomNavigation: container({ value: field.value, showLabels: flag }),
  BottomNavigationAction: leaf({ label, icon: icon() }),

  Typography: leaf({ label, variant: textStyle, align: choice("inherit left center right justify"), noWrap: flag }),
  Img: sized(leaf({ ratio: { type: "ratio" }, alt: text(), src: text() })),
  Placeholder: sized(leaf({ label, description: text() })),
  Chart: sized(
    leaf({
      label: bare(text("title")),
      variant: choice("bar column line area histogram pie donut", "type", "kind"),
      series: number("bars", "slices", "points", "n"),
      legend: flag,
      axes: { ...flag, aliases: ["grid"] },
      labels: flag,
    }),
  ),
  Map: sized(
    leaf({
      level: choice("street area region national", "zoom"),
      icon: bare(icon("marker", "center")),
      pins: number("poi", "markers"),
      path: { ...flag, aliases: ["route"] },
      compass: { ...flag, aliases: ["controls"] },
      labels: flag,
      contours: flag,
    }),
  ),
  Avatar: leaf({ label, variant: choice("circular rounded square"), size, src: text(), ...shading }),
  Chip: leaf({ label, variant: choice("filled outlined"), size: compactSize, ...shading }),
  Icon: leaf({ name: bare(icon()), size: choice("small medium large inherit", "fontSize") }),
  Badge: leaf({ badgeContent: bare(text()), variant: choice("standard dot") }),
  List: container({ dense: flag, subheader: text() }),
  ListItem: leaf({ label }),
  Table: container({ size: compactSize }),
  TableHead: container(),
  TableBody: container(),
  TableFooter: container(),
  TableRow: container({ selected: flag }),
  TableCell: leaf({ label, align: choice("left center right") }),

  Button: leaf({
    label,
    variant: buttonStyle,
    size,
    primary: flag,
    disabled: flag,
    fullWidth: flag,
    ...endIcons,
    ...shading,
  }),
  ButtonGroup: container({ variant: buttonStyle, orientation }),
  TextField: leaf({
    ...field,
    type: keyed(choice("text password email number")),
    placeholder: text(),
    defaultValue: text(),
    helperText: text("helper"),
    rows: number(),
    size: compactSize,
    multiline: flag,
    required: flag,
    error: flag,
    disabled: flag,
    fullWidth: flag,
    select: flag,
    ...endIcons,
    ...shading,
  }),
  Control: leaf({ variant: choice("checkbox radio switch"), checked: flag, disabled: flag, size, ...shading }),
  Select: container(field),
  Option: leaf({ label: bare(text("text")), subtext: text(), selected: flag, ...endIcons }),
  Slider: leaf({ ...amount, min: number(), orientation }),
  Rating: leaf({ ...amount, icon: icon(), emptyIcon: icon() }),
  Calendar: sized(
    leaf({
      month: bare(text("title")),
      variant: choice("month compact week year"),
      value: number("v", "val", "selected"),
      today: number(),
      weekStart: choice("sun mon"),
      weekdays: flag,
      header: { ...flag, aliases: ["controls"] },
      events: flag,
    }),
  ),
  ToggleButtonGroup: container({ orientation, size }),
  ToggleButton: leaf({ icon: bare(icon()), selected: flag, size, ...shading }),
  Fab: leaf({ icon: bare(icon()), variant: choice("circular extended"), size }),

  Alert: leaf({ label, severity: choice("error warning info success"), variant: choice("standard filled outlined") }),
  Dialog: container({
    position: choice(`center top bottom left right ${CORNERS}`),
    size: choice("fullScreen content xs sm md lg lx xl"),
  }),
  DialogHeader: leaf({ label: title, closeIcon: icon() }),
  DialogContent: container(),
  DialogActions: container(),
  Snackbar: leaf({ label: bare(text("message")), position: choice(`inline ${CORNERS}`) }),
  Progress: leaf({ ...amount, min: number(), variant: choice("linear circular"), thickness: size }),
  Skeleton: sized(leaf({ variant: choice("text circular rectangular rounded") })),
} satisfies Record<string, Component>;

export type ComponentName = keyof typeof COMPONENTS;

export function isComponent(name: string): name is ComponentName {
  return Object.hasOwn(COMPONENTS, name);
}
