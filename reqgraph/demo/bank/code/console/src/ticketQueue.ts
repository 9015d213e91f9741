export interface Ticket {
  id: string;
  customerId: string;
  kind: "fraud" | "payment" | "card" | "other";
  createdAt: number;
  assignee?: string;
  resolved: boolean;
}

export class TicketQueue {
  constructor(private readonly tickets: Ticket[]) {}

  /** Suspected fraud jumps the line; everything else is FIFO. */
  inbox(): Ticket[] {
    const rank = (ticket: Ticket) => (ticket.kind === "fraud" ? 0 : 1);
    return this.tickets
      .filter((ticket) => !ticket.resolved)
      .sort((a, b) => rank(a) - rank(b) || a.createdAt - b.createdAt);
  }

  claimNext(agent: string): Ticket | undefined {
    const next = this.inbox().find((ticket) => !ticket.assignee);
    if (next) next.assignee = agent;
    return next;
  }
}
