// Borrows the device's zones for the board, and gives back those that an app had set.
// The loan is kept in the browser's storage, so it is repaid even after a crash or an outage.

import { link } from "./link.js";

const KEY = "pupild.loan";

const storedLoan = () => JSON.parse(localStorage.getItem(KEY));

// Returns the revision that events about these zones will carry.
export async function borrow(zones) {
  const current = await link.request("zones/get");
  const loan = storedLoan();
  const owed = loan?.revision === current.revision ? loan.owed : current.zones;
  const { revision } = await link.request("zones/set", { zones });
  localStorage.setItem(KEY, JSON.stringify({ version: 1, revision, owed }));
  return revision;
}

// Does nothing if an app has set zones since. `revision` is the one in force.
export async function giveBack(revision) {
  const loan = storedLoan();
  if (loan?.revision === revision) await link.request("zones/set", { zones: loan.owed });
  if (storedLoan()?.revision === loan?.revision) localStorage.removeItem(KEY);
}
