// Borrows the device's zones for the board, and gives back those that an app had set.
// The loan is kept in the tab's storage, so it is repaid even after a reload or an outage.

import { link } from "./link.js";

const KEY = "pupild.loan";

const storedLoan = () => JSON.parse(sessionStorage.getItem(KEY));

// Returns the revision that events about these zones will carry.
export async function borrow(zones) {
  const current = await link.request("zones/get");
  const loan = storedLoan();
  const owed = loan?.revision === current.revision ? loan.owed : current.zones;
  const { revision } = await link.request("zones/set", { zones });
  sessionStorage.setItem(KEY, JSON.stringify({ version: 1, revision, owed }));
  return revision;
}

// Does nothing if an app has set zones since. `revision` is the one in force.
export async function giveBack(revision) {
  const loan = storedLoan();
  if (loan?.revision === revision) await link.request("zones/set", { zones: loan.owed });
  if (storedLoan()?.revision === loan?.revision) sessionStorage.removeItem(KEY);
}
