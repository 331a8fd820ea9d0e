import { z } from 'zod';

export const registrySettings = {
  ADMIN_TOKEN: z
    .string()
    .refine(
      (token) => token !== 'change-me-before-deploy',
      'that value is public; choose another, or leave it unset',
    )
    .optional(),
};
