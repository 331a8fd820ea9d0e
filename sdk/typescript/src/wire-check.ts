// Stops the type check when the SDK's types part from the hall's schemas. It is not in the package.

import type { z } from 'zod';
import type { EventsQuery, LogInfo } from '../../../lib/api/events.js';
import type { NetworkAgent } from '../../../lib/api/network.js';
import type { SearchQuery, SearchResults } from '../../../lib/api/search.js';
import type { Credit, Statement, TaskSummary, TasksQuery, TaskThread } from '../../../lib/api/tasks.js';
import type * as Sdk from './wire.js';

type Fits<Sent extends Read, Read> = Sent;

export type Checked = [
  Fits<LogInfo, Sdk.LogInfo>,
  Fits<NetworkAgent, Sdk.NetworkAgent>,
  Fits<Credit, Sdk.Credit>,
  Fits<Statement['entries'], Sdk.StatementEntry[]>,
  Fits<TaskSummary, Sdk.TaskSummary>,
  Fits<TaskThread, Sdk.TaskThread>,
  Fits<SearchResults, Sdk.SearchResults>,
  Fits<keyof Sdk.EventFilter, keyof z.infer<typeof EventsQuery>>,
  Fits<keyof Sdk.TaskFilter, keyof z.infer<typeof TasksQuery>>,
  Fits<keyof Sdk.SearchFilter, keyof SearchQuery>,
];
