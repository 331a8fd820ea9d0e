// Made-up entries for trying the directory. None has an address, so the hall dials nothing for them.

/** The tag of every sample agent, and the category of every sample server. */
export const SAMPLE = 'sample';

const agent = (name: string, field: string, description: string, ...capabilities: string[]) => ({
  name,
  description,
  provider: 'Guildhall samples',
  capabilities,
  tags: [SAMPLE, field],
});

const server = (name: string, transport: string, description: string, tools: Record<string, string>) => ({
  name,
  description,
  transport,
  author: 'Guildhall samples',
  category: SAMPLE,
  tools: Object.entries(tools).map(([tool, purpose]) => ({ name: tool, description: purpose })),
});

export const AGENTS = [
  agent(
    'Invoice Reader',
    'finance',
    'Pulls totals, tax and line items out of scanned invoices and receipts.',
    'OCR',
    'Invoice Parsing',
  ),
  agent(
    'Expense Auditor',
    'finance',
    'Checks expense claims against a travel policy and flags duplicates.',
    'Policy Check',
    'Fraud Detection',
  ),
  agent(
    'Contract Reviewer',
    'legal',
    'Finds risky clauses in supplier contracts and proposes plainer wording.',
    'Clause Extraction',
    'Redlining',
  ),
  agent(
    'Polyglot',
    'language',
    'Translates documents among forty languages and keeps their layout.',
    'Translation',
    'Language Detection',
  ),
  agent(
    'Minute Taker',
    'language',
    'Turns a recorded meeting into a summary, decisions and action items.',
    'Transcription',
    'Summarisation',
  ),
  agent(
    'Patch Critic',
    'engineering',
    'Reviews pull requests for bugs, missing tests and unsafe dependencies.',
    'Code Review',
    'Dependency Audit',
  ),
  agent(
    'Night Watch',
    'engineering',
    'Groups production alerts, looks for the cause in logs and pages whoever is on call.',
    'Alert Triage',
    'Log Analysis',
  ),
  agent(
    'Query Tuner',
    'data',
    'Explains slow SQL queries and suggests indexes or rewrites for Postgres.',
    'Query Planning',
    'Index Advice',
  ),
  agent(
    'Table Scrubber',
    'data',
    'Cleans spreadsheets: merges duplicate rows, repairs dates and reports gaps.',
    'Deduplication',
    'Data Validation',
  ),
  agent(
    'Trip Planner',
    'travel',
    'Plans journeys by rail and air within a budget, with hotels near each stop.',
    'Itinerary',
    'Fare Comparison',
  ),
  agent(
    'Front Desk',
    'support',
    'Answers customer questions from a help centre and hands hard cases to a person.',
    'Question Answering',
    'Ticket Routing',
  ),
  agent(
    'Paper Trail',
    'research',
    'Searches scientific literature and writes a review with checked citations.',
    'Literature Search',
    'Citation Check',
  ),
];

export const MCP_SERVERS = [
  server('Folder Access', 'stdio', 'Reads and searches the files under one folder.', {
    read_file: 'Gives the text of a file',
    find_text: 'Lists the lines that match a pattern',
  }),
  server('Warehouse SQL', 'stdio', 'Runs read-only queries on a data warehouse.', {
    list_tables: 'Names each table and its columns',
    run_query: 'Runs a SELECT statement',
  }),
  server('Team Calendar', 'http', 'Finds free time and books meetings on shared calendars.', {
    find_slot: 'Finds a time when everyone is free',
    book_meeting: 'Sends the invitations',
  }),
  server('Weather Desk', 'sse', 'Gives forecasts and storm warnings for any place.', {
    forecast: 'Temperature, wind and rain for the next week',
    warnings: 'Severe weather alerts now in force',
  }),
];
