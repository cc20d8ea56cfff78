import { waybillApp } from 'waybill/nestjs'
import { AppModule } from './app.module'

export default waybillApp(AppModule)
