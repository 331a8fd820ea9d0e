import type { Lifetime } from '#lib/runtime/lifetime';
import type { Settings } from '#lib/runtime/settings';
import type { Embedder } from './embedder.js';
import { DEFAULT_MODEL, localEmbedder } from './local.js';
import { mockEmbedder } from './mock.js';
import { ollamaEmbedder, openAiEmbedder, voyageEmbedder } from './remote.js';

const MOCK_WIDTH = 384;

export function chooseEmbedder(settings: Settings, lifetime: Lifetime, stopping: AbortSignal): Embedder {
  const local = (model = DEFAULT_MODEL) => localEmbedder(model, settings, lifetime, stopping);
  const embedder = {
    local: () => local(settings.EMBEDDING_MODEL),
    // Anthropic has no embedding model, and its key is good nowhere else.
    anthropic: () => (settings.VOYAGE_API_KEY ? voyageEmbedder(settings, stopping) : local()),
    voyage: () => voyageEmbedder(settings, stopping),
    openai: () => openAiEmbedder(settings, stopping),
    ollama: () => ollamaEmbedder(settings, stopping),
    mock: () => mockEmbedder(settings.EMBEDDING_DIMS ?? MOCK_WIDTH),
  }[settings.LLM_PROVIDER]();
  return { ...embedder, minSimilarity: settings.EMBEDDING_MIN_SIMILARITY ?? embedder.minSimilarity };
}
