/** Worker processes inherit these, so that no AWS client looks for real credentials. */
export function useDummyAwsCredentials(): void {
  Object.assign(process.env, {
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_ACCESS_KEY_ID: 'test',
    AWS_SECRET_ACCESS_KEY: 'test',
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
  })
  delete process.env.AWS_PROFILE
  delete process.env.AWS_SESSION_TOKEN
}
