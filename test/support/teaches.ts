/** Wraps a test that guards against a classic mistake, so that its failure opens with what went wrong. */
export function teaches(lesson: string, check: () => unknown) {
  return async () => {
    try {
      await check();
    } catch (error) {
      throw new Error(`${lesson}\n\n${error.message}`, { cause: error });
    }
  };
}
