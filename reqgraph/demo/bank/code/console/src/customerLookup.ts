import { Ticket, TicketQueue } from "./ticketQueue";

export interface Profile {
  id: string;
  fullName: string;
  email: string;
  mobile: string;
  pans: string[];
}

export function maskPan(pan: string): string {
  return `**** ${pan.slice(-4)}`;
}

function isHit(profile: Profile, term: string): boolean {
  // Callers read out their number with all sorts of prefixes, so compare the tail.
  const digits = term.replace(/\D/g, "").slice(-9);
  if (digits.length >= 7 && profile.mobile.endsWith(digits)) return true;
  return profile.email.toLowerCase() === term || profile.fullName.toLowerCase().includes(term);
}

export function lookup(profiles: Profile[], query: string, queue: TicketQueue): (Profile & { tickets: Ticket[] })[] {
  const term = query.trim().toLowerCase();
  if (term.length < 2) return [];
  return profiles
    .filter((profile) => isHit(profile, term))
    .map((profile) => ({
      ...profile,
      pans: profile.pans.map(maskPan),
      tickets: queue.inbox().filter((ticket) => ticket.customerId === profile.id),
    }));
}
