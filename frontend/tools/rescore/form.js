import { offerTable } from "../../fairness/table-form.js";

offerTable(() => {});
