/** Thrown at the end of a case in which the broker lost confirmed messages, and Waybill did all else right. */
export class BrokerLoss extends Error {}
