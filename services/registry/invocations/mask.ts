const URL_IN_TEXT = /(https?:\/\/)([^\s/?#]*@)?([^\s?#]*)([?#]\S*)?/gi;

/** The text, with the credentials and query of each URL in it left out. */
export const maskUrls = (text: string): string =>
  text.replace(URL_IN_TEXT, (_url, scheme, _user, place, query) => `${scheme}${place}${query ? '?***' : ''}`);
